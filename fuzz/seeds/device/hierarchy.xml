<hierarchy><node text="A &amp; B&#10;" content-desc="Back" password="false" bounds="[0,0][100,200]"/></hierarchy>
