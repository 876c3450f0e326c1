"""Word alignment: IBM Models 1 and 2 and an HMM, trained jointly in both directions."""
