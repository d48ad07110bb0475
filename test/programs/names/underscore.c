void in_c_(void)
{
}
