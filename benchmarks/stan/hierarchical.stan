// The hierarchical model, with the priors and parameterisation of models/hierarchical.py.
//
// Items with the same votes are merged, each log probability is taken once for each cell of the
// table, and one sparse product for each class adds up the labels of every item.
functions {
  // The bias, less the residuals' mean over true classes, which its scale takes in.
  matrix bias_part(vector s, matrix bias, array[] matrix residual) {
    int K = size(residual);
    matrix[rows(bias), K - 1] total = residual[1];
    for (c in 2 : K) {
      total += residual[c];
    }
    return sqrt(square(s[2]) + square(s[3]) / K + 1e-12) * bias - s[3] / K * total;
  }
}
data {
  int<lower=2> K;
  int<lower=1> J;
  int<lower=1> P;  // vote patterns
  int<lower=1> N;  // entries of the sparse matrix (pattern, label * J + annotator)
  vector[N] times;
  array[N] int cell;
  array[P + 1] int start;
  vector[P] count;
  vector[J] share;
  matrix[K - 1, K] basis;
}
transformed data {
  vector[3] in_use = [1, 1, K > 2]';
}
parameters {
  simplex[K] prevalence;
  real skill;
  vector[3] scale_z;
  vector[J] ability;
  matrix[J, K - 1] bias;
  array[K] matrix[J, K - 1] residual;
  array[K] row_vector[K - 1] crowd;
}
model {
  vector[3] s = scale_z .* in_use;
  vector[J] able = s[1] * ability;
  matrix[J, K - 1] biased = bias_part(s, bias, residual);
  matrix[P, K] joint;

  prevalence ~ dirichlet(rep_vector(10, K));
  skill ~ normal(2, 0.5);
  scale_z ~ normal(0, [1, 0.5, 0.2]');
  ability ~ std_normal();
  to_vector(bias) ~ std_normal();
  for (c in 1 : K) {
    matrix[J, K - 1] effect = able * basis[ : , c]' + biased + s[3] * residual[c];
    row_vector[K - 1] centre = share' * effect;
    matrix[J, K] logits = (effect + rep_matrix(crowd[c] - centre, J)) * basis;
    matrix[J, K] cells = logits - rep_matrix(log(exp(logits) * ones_vector(K)), K);
    to_vector(residual[c]) ~ std_normal();
    crowd[c] ~ normal(skill * basis[ : , c]' + centre, 0.4);
    joint[ : , c] = csr_matrix_times_vector(P, J * K, times, cell, start, to_vector(cells));
  }
  // No item here has labels enough to underflow, so this needs no log_sum_exp for each row.
  target += dot_product(count, log(exp(joint) * prevalence));
}
generated quantities {
  vector[3] scale = abs(scale_z .* in_use);
  vector[J] accuracy = zeros_vector(J);
  for (c in 1 : K) {
    matrix[J, K - 1] biased = bias_part(scale_z .* in_use, bias, residual);
    matrix[J, K - 1] effect = scale_z[1] * ability * basis[ : , c]' + biased
                              + scale_z[3] * in_use[3] * residual[c];
    matrix[J, K] odds = exp((effect + rep_matrix(crowd[c] - share' * effect, J)) * basis);
    accuracy += prevalence[c] * odds[ : , c] ./ (odds * ones_vector(K));
  }
}
