"""A short session of redis-py with its default settings. It takes the port."""

import sys

import redis


def main(port: int) -> None:
    client = redis.Redis(host="127.0.0.1", port=port)
    client.pfadd("sketch", "ann", "bob", "cy")
    print("counted", client.pfcount("sketch"))
    with client.pipeline() as transaction:
        transaction.incr("n")
        transaction.setbit("bits", 9, 1)
        transaction.bitcount("bits")
        transaction.sadd("set", "a")
        transaction.smembers("set")
        print(transaction.execute())
    print(client.bitfield("bits").incrby("u8", 0, 300).execute())
    print(client.mget("n", "none"))
    print(sorted(client.scan_iter()))
    print(client.ping(), client.client_getname())


if __name__ == "__main__":
    main(int(sys.argv[1]))
