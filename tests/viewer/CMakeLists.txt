rastrum_pytest(viewer .)
