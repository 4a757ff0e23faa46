from band import BandToolError

PRICES = {"sencha": 6, "oolong": 9}


def look_up(tea: str) -> str:
    """Return the price of one of the shop's teas."""
    if tea not in PRICES:
        raise BandToolError(f"We sell only {' and '.join(PRICES)}.")
    return f"{tea} is ${PRICES[tea]} a tin."
