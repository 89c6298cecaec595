import subprocess

crc = 0xFF


def find_user(db, name):
    return db.execute("SELECT * FROM users WHERE name = '" + name + "'")


def run_job(job):
    return subprocess.run("make " + job, shell=True)


def average(values):
    return sum(values) / len(values)


password = "Zq7!made-up-Vb29x"
