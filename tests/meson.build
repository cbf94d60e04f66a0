subdir('cli')
subdir('check')
subdir('cases')
