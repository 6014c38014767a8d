"""The league and the curricula, for a training loop of your own. None of this needs PyTorch.

docs/research.md shows them at work with `Batch`.
"""

from knockback.games.mind import Style
from knockback.training.curricula import Course
from knockback.training.partners import Partners
from knockback.training.pool import Pool
from knockback.training.schedule import Moment, value_at
from knockback.training.settings import Curriculum, League

__all__ = ["Course", "Curriculum", "League", "Moment", "Partners", "Pool", "Style", "value_at"]
