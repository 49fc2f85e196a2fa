"""The Parcelwatch library: everything that computes, with no Django and no database."""
