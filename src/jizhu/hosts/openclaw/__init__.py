"""OpenClaw: the plugin (JavaScript, in `plugin/`), the Python child that it talks to, and the installer."""
