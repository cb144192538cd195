"""Pictures on the canvas: their layers, their tools and the segmenter behind them."""
