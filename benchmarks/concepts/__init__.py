"""The concept updaters on DSTC2, and the recipe for the default one."""
