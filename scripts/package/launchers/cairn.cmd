@echo off
setlocal
rem Last, so that a project still gets the Node that you installed.
set "PATH=%PATH%;%~dp0..\runtime"
"%~dp0..\runtime\node.exe" "%~dp0..\app\dist\cairn.cjs" %*
exit /b %errorlevel%
