# The roving eye. A contour may have no corner to return to, so the time is fixed.
robots: [eye, eye16]
worlds: [picture]
minutes: 7
seeds: 10
first_seed: 60000
