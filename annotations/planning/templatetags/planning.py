from django import template

from annotations.planning.services import goal_status

register = template.Library()
register.simple_tag(goal_status)
