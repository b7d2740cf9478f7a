"""From what people type into a cell to what a field stores."""
