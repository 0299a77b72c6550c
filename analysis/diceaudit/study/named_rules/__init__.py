"""The default rules and the designer's own, measure by measure."""
