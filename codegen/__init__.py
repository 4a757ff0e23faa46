"""Generate the code of both SDKs and the tool reference from schema/."""
