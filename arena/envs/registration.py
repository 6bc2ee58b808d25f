"""Importing this module registers Arena with `gymnasium.make` and `gymnasium.make_vec`."""

import gymnasium

ID = "Arena10000-v0"

if ID not in gymnasium.registry:
    gymnasium.register(
        ID, entry_point="arena.envs.gym:GymEnv", vector_entry_point="arena.envs.gym:make_vector"
    )
