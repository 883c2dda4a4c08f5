@echo off
rem Opens the page, on the folder that is dropped on this file, or else on cairn-work in your user folder.
setlocal
title Cairn
set "ROOT=%~dp0"
set "FOLDER=%~1"
if not defined FOLDER set "FOLDER=%USERPROFILE%\cairn-work"
if not exist "%ROOT%runtime\node.exe" (
  echo Extract the whole archive first, and start Cairn from the extracted folder.
  goto failed
)
if not exist "%FOLDER%" mkdir "%FOLDER%"
pushd "%FOLDER%"
if errorlevel 1 goto failed
call "%ROOT%bin\cairn.cmd" web
rem Ctrl-C and closing the window end it with 0.
if not errorlevel 1 exit /b 0
:failed
pause
exit /b 1
