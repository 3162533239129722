"""What a flood or a look covers: fields, isochrones, service areas and visibility."""
