"""The HTML report, and the sentences and tables that the terminal and a notebook share."""
