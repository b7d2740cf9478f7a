"""One world, served to an agent over the Model Context Protocol."""
