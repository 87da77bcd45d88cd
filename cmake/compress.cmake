# A script that writes FILE.zst, and FILE.size for an assembler to include.
file(ARCHIVE_CREATE OUTPUT ${FILE}.zst PATHS ${FILE} FORMAT raw COMPRESSION Zstd COMPRESSION_LEVEL 9)
file(SIZE ${FILE} size)
file(WRITE ${FILE}.size ".quad ${size}\n")
