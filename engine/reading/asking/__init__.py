"""Put closed questions to a model: all at once if it is capable, and singly if it is small."""
