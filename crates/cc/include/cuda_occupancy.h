// Thrust includes this and uses nothing from it. The runtime API has the occupancy calls.
