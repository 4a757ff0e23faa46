agents:
  greeter:
    adapter: greeter:Greeter
  writer:
    adapter: anthropic
    tools: [shop:look_up]
    config:
      custom_section: You write one-line signs for a tea shop. Look up each price.
      base_url: http://127.0.0.1:4781
      provider_key: none
  reviewer:
    command: node reviewer.mts
  lead:
    adapter: lead:Lead
