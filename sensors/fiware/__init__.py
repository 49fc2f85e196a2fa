"""Readings from FIWARE context brokers, by NGSI v2 and NGSI-LD."""
