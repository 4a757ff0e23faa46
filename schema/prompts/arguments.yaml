# Argument validation errors. Each has the form "<field>: <reason>".
invalid_arguments: "Invalid arguments for {tool}: {problems}"
arguments_not_an_object: "arguments: must be a JSON object"
argument_required: "{name}: is required"
argument_must_be: "{name}: must be {expected}"
argument_not_valid_json: "{name}: must be valid Unicode and finite numbers nested at most {depth} deep"
