import numpy as np

def cases(
    texts: np.ndarray, spans: np.ndarray, owners: np.ndarray, spellings: np.ndarray, until_capital: bool
) -> np.ndarray: ...
