"""The workbench: a page on which to draw a theory, and watch the ranking.

The page holds the text of one study file, and sends it with each request of `protocol`. `server`
answers them over loopback, and `site` packs the same code to answer them inside the browser.
"""
