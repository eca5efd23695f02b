"""The table in the browser, and advice for bots over HTTP."""
