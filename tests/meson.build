subdir('cli')
subdir('check')
