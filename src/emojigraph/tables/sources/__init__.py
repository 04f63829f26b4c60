"""What each platform's export means. A TOML file here describes one platform's tools, and `description` reads them."""
