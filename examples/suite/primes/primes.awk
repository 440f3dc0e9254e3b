# Counts the primes up to the number that it reads.
{
    for (n = 2; n <= $1; n++) {
        for (d = 2; d * d <= n && n % d; d++)
            continue
        count += d * d > n
    }
    print count, "primes up to", $1
}
