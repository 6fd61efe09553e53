"""Three versions of the inequality and democratization model (section 16.2).

Data need the columns I (inequality), M (mobilization), P (international pressure) and D
(democratization), each 0 or 1, and blank where unknown. The default cases are simulated, with M and
P sought only where D is 1.
"""

from dsep.design import Model
from dsep.gallery import beside

UNRESTRICTED = Model("I -> M -> D <- P; I -> D", alpha=1)
PARTLY_RESTRICTED = UNRESTRICTED.with_signs("D", I="-", M="+", P="+")
RESTRICTED = PARTLY_RESTRICTED.with_signs("M", I="+")

MODELS = {
    "restricted": RESTRICTED,
    "partly restricted": PARTLY_RESTRICTED,
    "unrestricted": UNRESTRICTED,
}
DATA = beside("democracy.csv")
