"""Frost in the service: trained models, forecasts and the risk of each parcel."""
