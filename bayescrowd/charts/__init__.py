"""What each figure of the report shows, as plain records.

`plots` draws them with matplotlib. The report draws them as SVG itself, because importing
matplotlib and laying out nine figures with it takes longer than a whole small fit.
"""
