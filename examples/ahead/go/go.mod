module classifier

go 1.24
