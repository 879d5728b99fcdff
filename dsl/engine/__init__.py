"""The kernels that tag, one stage a module, and the tables that each reads."""
