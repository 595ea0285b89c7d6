"""The ledgers of an agent's growth: aspirations, forged skills, strategy and stage."""

from evolvelint.engine.declarations import Family
from evolvelint.subjects.ledgers import judges_ledgers

FAMILIES = (
    Family("aspiration_portfolio", ["aspiration-portfolio"], judges_ledgers),
    Family("aspiration_plateau", ["aspiration-plateau"], judges_ledgers),
    Family("forge_ready", ["forge-ready"], judges_ledgers),
    Family("skill_quality", ["skill-quality"], judges_ledgers),
    Family("forged_skill_use", ["skill-discovery"], judges_ledgers),
    Family("config_bounds", ["config-bounds"], judges_ledgers),
    Family("meta_strategy", ["meta-strategy"], judges_ledgers),
    Family("knowledge_tree", ["developmental-stage", "knowledge-retention"], judges_ledgers),
    Family("curriculum", ["curriculum"], judges_ledgers),
)
FIXTURES = {
    "portfolio": ("portfolio",),
    "trajectory": ("trajectories",),
    "forge": ("forge",),
    "quality": ("skill_scores",),
    "usage": ("skill_usage",),
    "parameters": ("parameters",),
    "strategy": ("strategies",),
    "knowledge": ("knowledge",),
}
