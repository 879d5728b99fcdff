"""Files of documents and taxonomies: reads them, tags them, and measures rules on them."""
