"""The view model, registries and widgets that UI features are built on."""
