"""Environment variables that disable framework telemetry and version checks."""

TELEMETRY_OFF = {
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "AGNO_TELEMETRY": "false",
    "ANTHROPIC_OPEN_TELEMETRY": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LANGSMITH_TRACING": "false",
    "LETTA_DISABLE_TRACING": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    # The value is not a URL, so NOOA does not probe for a trace viewer.
    "OTLP_ENDPOINT": "off",
    "PARLANT_DATA_COLLECTION": "false",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}
