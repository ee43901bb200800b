"""What the papers report, as data. A column `X_paper` goes beside our `X`."""
