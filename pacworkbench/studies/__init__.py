"""Each paper's protocol and published figures, with the statistics and files they share."""

from .output import Output
from .single_run import SingleRun
from .study import Study
from .thesis_agents import AgentsStudy
from .thesis_budget import BudgetStudy
from .thesis_grid import GridStudy

# The notebooks that `pacworkbench reproduce` runs by default, and what checks their parameters.
STUDIES: dict[str, type[Study]] = {
    "thesis_agents": AgentsStudy,
    "thesis_generations": GridStudy,
    "thesis_population": GridStudy,
    "thesis_rates": GridStudy,
    "thesis_budget": BudgetStudy,
}

__all__ = ["STUDIES", "AgentsStudy", "BudgetStudy", "GridStudy", "Output", "SingleRun", "Study"]
