"""Tables as people and databases save them: parsed to cells, laid out, decoded, assembled."""
