"""What Lamontagne, Rugamba and Mineau report, in section 5.

Luc Lamontagne, Francis Rugamba and Guy Mineau, Acquisition of Cases in Sequential Games using
Conditional Entropy.
"""

import pandas as pd

# The number of states, of the paper's 300, that each claim is about, and the score lost there.
CLAIMS = pd.DataFrame(
    [("under 100 states", 99, 10.0), ("over 90% of the states removed", 29, 17.4)],
    columns=["claim", "merged_to", "loss_percent_paper"],
)
