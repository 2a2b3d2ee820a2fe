"""Results as GeoDataFrames and folium maps, for notebooks and HTML files."""
