"""OGC API Features, as another face of the REST lists."""
