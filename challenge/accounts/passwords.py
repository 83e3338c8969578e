"""Generate and hash students' initial passwords, and hash tokens."""

import hashlib
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from django.contrib.auth.hashers import Argon2PasswordHasher, make_password

# Short words with unambiguous spelling that are inoffensive in any order.
_WORDS = """
    acorn anchor apple apron arrow atlas badge bagel bamboo banjo barn basil basket bell bench bike
    boat book boot brick bridge broom bucket button cabin cactus cake camel camp candle canoe cargo
    carpet carrot castle cave chair chess city cliff clock cloud clover coast cobra comet coral corn
    crane crayon crown cube daisy delta desk dingo dragon drum eagle echo elm engine falcon farm
    fence fern ferry field flag flute forest fossil fox frog frost garden gecko gem globe glove gold
    grape grass green hammer harp hawk helmet heron hill honey igloo ink iris island ivy jacket jam
    jelly jet jigsaw kayak kettle kite kiwi koala ladder lake lamp laser leaf lemon lily lime lion
    lizard lotus magnet mango map maple marble meadow mint moss motor nest noodle north oak ocean
    olive opal orbit otter owl paint panda paper park parrot pasta pebble pencil pepper piano picnic
    pilot pine pizza planet plum pocket pond pony puffin puzzle rabbit radar radio raft raven ribbon
    rice river robin robot rocket ruby salad sand scarf seal shark shell silver sky snail snow sofa
    soup spark spoon star stone storm sugar summer swan table taxi temple tent tiger toast torch
    tower train tree truck tulip tunnel turtle valley velvet violin wagon walrus water wheel willow
    window winter wizard wolf yeti zebra
"""
WORDS = _WORDS.split()
DIGITS = "23456789"


class _InitialPasswordHasher(Argon2PasswordHasher):
    """OWASP's minimum Argon2id parameters. Django rehashes with its defaults on first sign-in."""

    memory_cost = 19 * 1024
    parallelism = 1


def generate_password() -> str:
    digit_suffix = secrets.choice(DIGITS) + secrets.choice(DIGITS)
    return "-".join([*(secrets.choice(WORDS) for _ in range(3)), digit_suffix])


def hash_new_passwords(passwords: Sequence[str]) -> list[str]:
    hasher = _InitialPasswordHasher()
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda password: make_password(password, hasher=hasher), passwords))


def hash_token(token: str) -> str:
    """Return the SHA-256 digest. `token` has high entropy, so a slow hash is unnecessary."""
    return hashlib.sha256(token.encode()).hexdigest()
