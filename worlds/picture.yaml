# Section 2.5, forty times as large: a square picture, ten times as wide as the eye that roves it.
# The photograph is "Chelsea" by Stefan van der Walt (CC0), cropped and made grey.
room: {box: [0, 0, 4, 4]}
picture: picture.png
