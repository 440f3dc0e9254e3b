# Prints as many scrambled numbers as it reads.
{
    for (i = 0; i < $1; i++)
        print number = (number * 1021 + 7) % 1000003
}
