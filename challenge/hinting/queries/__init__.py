"""Policy inputs, hint previews and links."""
