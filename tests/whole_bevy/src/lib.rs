//! Empty. Checking it checks `recorder`, with whichever of its features are named.
