"""Views that help people see what their beliefs say."""
